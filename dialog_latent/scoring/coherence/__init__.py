"""A judge of whether a reply makes sense after its context, and the means to fit one."""
