package main

// A peer is another MCP server for the same forge. Peers run over stdio only:
// their HTTP modes listen on every interface.
type peer struct {
	label    string
	variable string // names its binary
	dialect  dialect
	route    func(read) route
	eachCall []string // requests that it sends before those of any call

	urlVariable, tokenVariable string
}

func knownPeers() []peer {
	return []peer{{
		label:         "Gitea MCP",
		variable:      "PEER_GITEA_MCP",
		dialect:       giteaMCP,
		route:         func(q read) route { return q.gitea },
		eachCall:      []string{"/version"},
		urlVariable:   "GITEA_HOST",
		tokenVariable: "GITEA_ACCESS_TOKEN",
	}, {
		label:         "Forgejo MCP",
		variable:      "PEER_FORGEJO_MCP",
		dialect:       forgejoMCP,
		route:         func(q read) route { return q.forgejo },
		urlVariable:   "FORGEJO_URL",
		tokenVariable: "FORGEJO_ACCESS_TOKEN",
	}}
}

func (p peer) program(path, home, forgeURL, token string, at place) program {
	return program{
		label: p.label,
		role:  rolePeer,
		path:  path,
		args:  []string{"--transport", "stdio"},
		env:   []string{p.urlVariable + "=" + forgeURL, p.tokenVariable + "=" + token},
		home:  home,
		calls: func(q read) []call { return p.route(q).calls },
		repo:  args{"owner": owner, "repo": at.name},
	}
}
