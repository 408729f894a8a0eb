mod baking;
mod behaviours;
mod drawing;
mod fixture;
mod levels;
mod physics;
mod problems;
mod strangers;
