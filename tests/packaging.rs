//! Shell completions and the schema of the settings.
