#[no_mangle]
pub static mut COUNT: u32 = 0;
#[used]
static KEPT: u8 = 1;
extern "C" {
    fn outside(x: u32) -> u32;
}
#[no_mangle]
pub extern "C" fn exported(x: u32) -> u32 {
    unsafe { outside(x) + COUNT }
}
pub fn words(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}
