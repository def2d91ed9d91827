apiVersion: v2
name: skillbus
description: A skill mesh for LLM agents, with its NATS broker and an executor for each domain.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.27.0-0'
keywords: [llm, agents, skills, nats]
