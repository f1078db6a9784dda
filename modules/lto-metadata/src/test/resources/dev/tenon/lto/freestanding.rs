// Needs no standard library, so it compiles for targets that are not installed.
#![feature(no_core, lang_items)]
#![no_core]

#[cfg_attr(sized_hierarchy, lang = "pointee_sized")]
pub trait PointeeSized {}
#[cfg_attr(sized_hierarchy, lang = "meta_sized")]
pub trait MetaSized: PointeeSized {}
#[lang = "sized"]
pub trait Sized: MetaSized {}

#[no_mangle]
pub extern "C" fn exported() {}
pub fn mangled() {}
