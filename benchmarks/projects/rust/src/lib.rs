pub mod logic;
pub mod world;
