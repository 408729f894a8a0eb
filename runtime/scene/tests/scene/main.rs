mod baking;
mod behaviours;
mod drawing;
mod extremes;
mod fixture;
mod levels;
mod models;
mod physics;
mod problems;
mod samples;
mod strangers;

/// A file that got past the checks would end these tests, and not the machine.
#[global_allocator]
static MEMORY: cap::Cap<std::alloc::System> = cap::Cap::new(std::alloc::System, 2 << 30);
