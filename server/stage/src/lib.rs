//! Stage documents of the an animation tool.
