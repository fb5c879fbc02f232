//! Layout and canonical spelling of scene statements.
