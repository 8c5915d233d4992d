# One image for every function: `serve <function>` picks one. Any base with Node 20.19 or later will do, and npm
# for the first stage.
ARG BASE_IMAGE=node:24-slim

FROM ${BASE_IMAGE} AS build
USER 0
WORKDIR /source
COPY . .
# This also writes V8's code cache, which only this very Node can use: both stages must have the same base.
RUN npm run build && chmod -R a+rX dist

FROM ${BASE_IMAGE}
COPY --from=build /source/dist /opt/poolwarden
# A number, so that runAsNonRoot can be checked. Nothing depends on it: OpenShift assigns another.
USER 65532
EXPOSE 8080
ENTRYPOINT ["node", "/opt/poolwarden/poolwarden.cjs"]
CMD ["--help"]
