# A check that is listed here and passes fails the run too.
server:
  # These two call a tool that the suite expects a server to add for it, one
  # that demands a capability of the client. No tool of ours demands one.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  # This calls the suite's tool that asks the user a question mid-call.
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  # This calls the suite's tool that sends log messages to the client.
  - server-stateless:sep-2575-server-no-log-without-loglevel
