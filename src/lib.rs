//! Requirements as specification patterns: compiled to LTL and CTL, proved equivalent, and checked against SMV models.
//!
//! Each command that reads a catalog or a model is a method of [`Workspace`], and most return a [`report::Report`].
//! [`spec::Spec`] is the typed form of a catalog, for asking questions of your own with `specpat-engine`.
//!
//! ```
//! use specpat::render::{self, Format};
//! use specpat::report::{Status, Verdict};
//! use specpat::{Verify, Workspace};
//!
//! let mut workspace = Workspace::default();
//! let report = workspace
//!     .verify(&["catalog/junction.yaml".into()], &Verify::default())
//!     .unwrap_or_else(|bad| panic!("{}", bad.render(&workspace.sources)));
//! assert_eq!(report.status(), Status::Failed);
//! assert_eq!(report.results[1].verdict, Some(Verdict::Fails));
//!
//! let mut page = Vec::new();
//! render::write(&report, Format::Html, false, &mut page).expect("memory can be written to");
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod catalog;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod commands;
#[cfg(feature = "cli")]
mod destination;
pub mod export;
pub mod input;
#[cfg(feature = "cli")]
mod machine;
pub mod pattern;
pub mod render;
pub mod report;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod smv;
pub mod spec;
mod stack;

mod words;
mod yaml;

pub use commands::{Analyze, Verify, Workspace};
