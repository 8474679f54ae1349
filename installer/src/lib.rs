//! Plans, applies and undoes edits to the configuration of each agent.
