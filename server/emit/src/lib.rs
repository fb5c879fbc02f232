//! What the engine's emitter would write for a scene, worked out without running the scene.
//!
//! Each function is named after its counterpart in `simvx.core.scene_io.emitter`. It gives that function's answer, or
//! says that it cannot tell.

mod computed;
pub mod diff;
mod expression;
mod hoist;
mod kwargs;
mod modules;
mod names;
mod scene;
mod value;
mod wrap;

pub use computed::{Computed, engine_computed, overwrites_keyword, placed_by_parent};
pub use expression::{expression_describes, expression_is_opaque, expression_reads_a_shape};
pub use kwargs::{Kwargs, can_leave_off, is_default, iter_runtime_kwargs, keyword_rank};
pub use names::{helper_import_module, is_named_after, structural_type_name, var_name_base};
pub use scene::{Options, Refusal, emit_node_construction, emit_scene};
pub use value::{NoSource, UsedTypes, emit_value};
