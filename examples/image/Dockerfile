# Any image with bash, coreutils and tar will do. lab-bench adds the user, the workspace and the isolation.
ARG BASE=python:3.11-slim
FROM ${BASE}
COPY agent.py /opt/agent.py
