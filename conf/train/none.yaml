# For agents that do not learn.
{}
