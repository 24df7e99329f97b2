//! Reading and describing optical modules.

pub mod input;
pub mod json;
pub mod report;
