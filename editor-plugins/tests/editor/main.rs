mod authoring;
mod driver;
mod games;
mod resaving;
