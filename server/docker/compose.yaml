services:
  utf:
    build:
      context: ../..
      dockerfile: server/docker/Dockerfile
    restart: unless-stopped
    environment:
      UTF_TOKEN: ${UTF_TOKEN:?set UTF_TOKEN to a long random secret}
    ports:
      - 127.0.0.1:8765:8765
    volumes:
      - ${UTF_PROJECT:?set UTF_PROJECT to the project's folder}:/app
      # The registry, the reports and the server's settings. Without this line, they are those in the project's .utf.
      - registry:/app/.utf
volumes:
  registry:
