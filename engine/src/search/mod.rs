//! The searches. Each answers the same tasks about a bit-level system, and none knows any syntax.

mod engine;
mod evidence;
mod explicit;
mod fair_states;
mod fixpoint;
mod goals;
mod lane;
mod sat;
mod shortest;
mod space;
mod symbolic;
mod task;

pub use self::engine::Engine;
pub use self::fair_states::fair_states;
pub use self::lane::Lane;
pub use self::sat::aiger;
pub use self::symbolic::dead_end_circuit;
pub use self::task::{Answer, Context, Distance, Evidence, Goal, Linear, Task, View};
