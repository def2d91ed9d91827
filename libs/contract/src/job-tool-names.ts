/** A model is offered these tools beside its skills, so no skill may have one of their names. */
export const JOB_TOOL_NAMES = { check: 'skillbus_check_job', cancel: 'skillbus_cancel_job' };

/** The same holds for this one, which MCP clients are offered. */
export const UPLOAD_TOOL_NAME = 'skillbus_upload_file';
