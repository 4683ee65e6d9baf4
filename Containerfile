# Build with `make image`: scripts/image stages rootfs/, which holds the binary,
# the CA roots, the licence and an empty /tmp.
FROM scratch
COPY rootfs/ /
LABEL org.opencontainers.image.title=gitea-mcp org.opencontainers.image.licenses=MIT
USER 65532:65532
ENV GITEA_MCP_BIND=0.0.0.0
EXPOSE 8080
ENTRYPOINT ["/gitea-mcp"]
CMD ["serve"]
