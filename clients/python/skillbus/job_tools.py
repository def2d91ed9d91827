"""Written by `npm run generate` from libs/tool-formats. Change that, not this file."""

CHECK_JOB = "skillbus_check_job"
CANCEL_JOB = "skillbus_cancel_job"

# The definitions of both tools for each provider, as JSON.
DEFINITIONS = r"""
{
  "openai": [
    {
      "type": "function",
      "function": {
        "name": "skillbus_check_job",
        "description": "After JOB_RUNNING: wait a while for the job, and get its result or its progress. It starts nothing.",
        "parameters": {
          "type": "object",
          "required": [
            "job_id"
          ],
          "additionalProperties": false,
          "properties": {
            "job_id": {
              "type": "string",
              "description": "As JOB_RUNNING gave it.",
              "maxLength": 64
            }
          }
        }
      }
    },
    {
      "type": "function",
      "function": {
        "name": "skillbus_cancel_job",
        "description": "Stop a job that is still running, if the user no longer wants it. Its steps are undone where they can be.",
        "parameters": {
          "type": "object",
          "required": [
            "job_id"
          ],
          "additionalProperties": false,
          "properties": {
            "job_id": {
              "type": "string",
              "description": "As JOB_RUNNING gave it.",
              "maxLength": 64
            }
          }
        }
      }
    }
  ],
  "openai-responses": [
    {
      "type": "function",
      "name": "skillbus_check_job",
      "description": "After JOB_RUNNING: wait a while for the job, and get its result or its progress. It starts nothing.",
      "parameters": {
        "type": "object",
        "required": [
          "job_id"
        ],
        "additionalProperties": false,
        "properties": {
          "job_id": {
            "type": "string",
            "description": "As JOB_RUNNING gave it.",
            "maxLength": 64
          }
        }
      },
      "strict": false
    },
    {
      "type": "function",
      "name": "skillbus_cancel_job",
      "description": "Stop a job that is still running, if the user no longer wants it. Its steps are undone where they can be.",
      "parameters": {
        "type": "object",
        "required": [
          "job_id"
        ],
        "additionalProperties": false,
        "properties": {
          "job_id": {
            "type": "string",
            "description": "As JOB_RUNNING gave it.",
            "maxLength": 64
          }
        }
      },
      "strict": false
    }
  ],
  "anthropic": [
    {
      "name": "skillbus_check_job",
      "description": "After JOB_RUNNING: wait a while for the job, and get its result or its progress. It starts nothing.",
      "input_schema": {
        "type": "object",
        "required": [
          "job_id"
        ],
        "additionalProperties": false,
        "properties": {
          "job_id": {
            "type": "string",
            "description": "As JOB_RUNNING gave it.",
            "maxLength": 64
          }
        }
      }
    },
    {
      "name": "skillbus_cancel_job",
      "description": "Stop a job that is still running, if the user no longer wants it. Its steps are undone where they can be.",
      "input_schema": {
        "type": "object",
        "required": [
          "job_id"
        ],
        "additionalProperties": false,
        "properties": {
          "job_id": {
            "type": "string",
            "description": "As JOB_RUNNING gave it.",
            "maxLength": 64
          }
        }
      }
    }
  ],
  "gemini": [
    {
      "name": "skillbus_check_job",
      "description": "After JOB_RUNNING: wait a while for the job, and get its result or its progress. It starts nothing.",
      "parametersJsonSchema": {
        "type": "object",
        "required": [
          "job_id"
        ],
        "additionalProperties": false,
        "properties": {
          "job_id": {
            "type": "string",
            "description": "As JOB_RUNNING gave it. (Schema: {\"maxLength\":64})"
          }
        }
      }
    },
    {
      "name": "skillbus_cancel_job",
      "description": "Stop a job that is still running, if the user no longer wants it. Its steps are undone where they can be.",
      "parametersJsonSchema": {
        "type": "object",
        "required": [
          "job_id"
        ],
        "additionalProperties": false,
        "properties": {
          "job_id": {
            "type": "string",
            "description": "As JOB_RUNNING gave it. (Schema: {\"maxLength\":64})"
          }
        }
      }
    }
  ],
  "bedrock": [
    {
      "toolSpec": {
        "name": "skillbus_check_job",
        "description": "After JOB_RUNNING: wait a while for the job, and get its result or its progress. It starts nothing.",
        "inputSchema": {
          "json": {
            "type": "object",
            "required": [
              "job_id"
            ],
            "additionalProperties": false,
            "properties": {
              "job_id": {
                "type": "string",
                "description": "As JOB_RUNNING gave it.",
                "maxLength": 64
              }
            }
          }
        }
      }
    },
    {
      "toolSpec": {
        "name": "skillbus_cancel_job",
        "description": "Stop a job that is still running, if the user no longer wants it. Its steps are undone where they can be.",
        "inputSchema": {
          "json": {
            "type": "object",
            "required": [
              "job_id"
            ],
            "additionalProperties": false,
            "properties": {
              "job_id": {
                "type": "string",
                "description": "As JOB_RUNNING gave it.",
                "maxLength": 64
              }
            }
          }
        }
      }
    }
  ]
}
"""
