//! Reads the output of `hdfs fsck`, from Hadoop 2.7 on, as a stream of blocks.

mod block;
mod file;
mod reader;
mod text;

pub use block::{ListedBlock, Visitor};
pub use file::File;
pub use reader::{Coverage, read};
pub use text::{COMMAND, NODE_WITH_STORAGE};
