# From the repository's root: docker build -f deploy/Dockerfile -t pregao .
FROM node:26-slim AS pages
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --omit=dev

FROM python:3.15-slim AS build
WORKDIR /source
COPY . .
COPY --from=pages /source/node_modules node_modules
RUN python -m venv /opt/pregao && /opt/pregao/bin/pip install --no-cache-dir .

FROM python:3.15-slim
COPY --from=build /opt/pregao /opt/pregao
RUN useradd --system pregao && install -d -o pregao -m 700 /data
USER pregao
ENV PATH=/opt/pregao/bin:$PATH PREGAO_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["pregao"]
CMD ["web", "--bind", "0.0.0.0"]
