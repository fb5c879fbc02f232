//! The half-typed statement at the cursor.
