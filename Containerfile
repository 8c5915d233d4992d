# One image for every function: `serve <function>` picks one. Any base with Node 20.19 or later will do, and npm
# for the first stage. The digest is that of the index for amd64, arm64 and ppc64le.
ARG BASE_IMAGE=docker.io/library/node:24.22.3-bookworm-slim@sha256:873f586f3794f52281bd039bf02c048a0be08fde619338f9941bad1eb6b34530

FROM ${BASE_IMAGE} AS build
USER 0
WORKDIR /source
COPY . .
# This also writes V8's code cache, which only this very Node can use: both stages must have the same base.
RUN npm run build \
  && mkdir licenses \
  && cp LICENSE dist/THIRD-PARTY-LICENSES.txt dist/sbom.cdx.json licenses \
  && chmod -R a+rX dist licenses

FROM ${BASE_IMAGE}
ARG BASE_IMAGE
LABEL org.opencontainers.image.title="poolwarden" \
  org.opencontainers.image.description="Knative functions that close the gaps OpenShift's operators leave around machine config pools" \
  org.opencontainers.image.version="0.4.0" \
  org.opencontainers.image.licenses="Apache-2.0" \
  org.opencontainers.image.base.name="${BASE_IMAGE}"
COPY --from=build /source/licenses /licenses
COPY --from=build /source/dist /opt/poolwarden
# A number, so that runAsNonRoot can be checked. Nothing depends on it: OpenShift assigns another.
USER 65532
EXPOSE 8080
# Without this flag, garbage grows past the memory that a function requests. It must be the same as `config.nodeFlags`
# in package.json, because V8 refuses a code cache that was written under other flags.
ENTRYPOINT ["node", "--optimize-for-size", "/opt/poolwarden/poolwarden.cjs"]
CMD ["--help"]
