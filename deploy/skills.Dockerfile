# A team's skills on top of Skillbus. The build context is the folder of skills.
ARG SKILLBUS=skillbus:0.1.0
FROM ${SKILLBUS}
WORKDIR /skills
COPY --chown=1000:1000 . .
RUN if [ -f package-lock.json ]; then npm ci --omit=dev; fi
RUN skillbus check --target kubernetes .

# Recorded with each version that the executor publishes.
ARG COMMIT=""
ENV SKILLBUS_COMMIT=${COMMIT}
