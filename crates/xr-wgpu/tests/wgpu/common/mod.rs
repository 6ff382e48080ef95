mod adoption;
mod drawing;
mod recovery;
mod rig;
mod threads;

use super::version;
