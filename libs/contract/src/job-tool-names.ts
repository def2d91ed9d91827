/** A model is offered these tools beside its skills, so no skill may have one of their names. */
export const JOB_TOOL_NAMES = { check: 'skillbus_check_job', cancel: 'skillbus_cancel_job' };
