mod baking;
mod behaviours;
mod drawing;
mod fixture;
mod levels;
mod problems;
mod strangers;
