use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};
use std::slice;

#[repr(C)]
pub struct Array {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *const *const u8,
    children: *const *const Array,
    dictionary: *const Array,
    release: Option<unsafe extern "C" fn(*mut Array)>,
    private_data: *mut c_void,
}

#[repr(C)]
pub struct Schema {
    format: *const u8,
    name_and_metadata: [*const u8; 2],
    flags: i64,
    n_children: i64,
    children_and_dictionary: [*const c_void; 2],
    release: Option<unsafe extern "C" fn(*mut Schema)>,
    private_data: *mut c_void,
}

impl Array {
    unsafe fn child(&self, index: usize) -> &Array {
        &**self.children.add(index)
    }

    unsafe fn buffer<T>(&self, index: usize, count: usize) -> &[T] {
        slice::from_raw_parts(*self.buffers.add(index) as *const T, count)
    }

    unsafe fn validity(&self) -> &[u8] {
        self.buffer(0, (self.length as usize + 7) / 8)
    }
}

struct Owned {
    _buffers: Vec<Vec<u8>>,
    pointers: Vec<*const u8>,
}

unsafe extern "C" fn release_array(array: *mut Array) {
    drop(Box::from_raw((*array).private_data as *mut Owned));
    (*array).release = None;
}

unsafe extern "C" fn release_schema(schema: *mut Schema) {
    (*schema).release = None;
}

unsafe fn export(format: &'static str, length: i64, buffers: Vec<Vec<u8>>, out: *mut Array, schema: *mut Schema) -> *const c_char {
    let owned = Box::new(Owned { pointers: buffers.iter().map(|buffer| buffer.as_ptr()).collect(), _buffers: buffers });
    out.write(Array {
        length,
        null_count: -1,
        offset: 0,
        n_buffers: owned.pointers.len() as i64,
        n_children: 0,
        buffers: owned.pointers.as_ptr(),
        children: null(),
        dictionary: null(),
        release: Some(release_array),
        private_data: Box::into_raw(owned) as *mut c_void,
    });
    schema.write(Schema {
        format: format.as_ptr(),
        name_and_metadata: [null(); 2],
        flags: 2,
        n_children: 0,
        children_and_dictionary: [null(); 2],
        release: Some(release_schema),
        private_data: null_mut(),
    });
    null()
}

fn reversed(text: &[u8]) -> String {
    std::str::from_utf8(text).unwrap().chars().rev().collect()
}

#[no_mangle]
pub extern "C" fn mix(a: i64, b: i32) -> i64 {
    (a ^ b as i64) >> 1
}

#[no_mangle]
pub unsafe extern "C" fn backwards(text: *const u8, length: i64, out: *mut u8, capacity: i64) -> i64 {
    let result = reversed(slice::from_raw_parts(text, length as usize));
    if length <= capacity {
        out.copy_from(result.as_ptr(), result.len());
    }
    length
}

#[no_mangle]
pub unsafe extern "C" fn mix_batch(arguments: &Array, _: &Schema, out: *mut Array, schema: *mut Schema) -> *const c_char {
    let (a, b, rows) = (arguments.child(0), arguments.child(1), arguments.length as usize);
    let validity = a.validity().iter().zip(b.validity()).map(|(a, b)| a & b).collect();
    let values = a.buffer(1, rows).iter().zip(b.buffer(1, rows)).flat_map(|(a, b)| mix(*a, *b).to_ne_bytes()).collect();
    export("l\0", arguments.length, vec![validity, values], out, schema)
}

#[no_mangle]
pub unsafe extern "C" fn backwards_batch(arguments: &Array, _: &Schema, out: *mut Array, schema: *mut Schema) -> *const c_char {
    let (texts, rows) = (arguments.child(0), arguments.length as usize);
    let offsets: &[i32] = texts.buffer(1, rows + 1);
    let bytes: &[u8] = texts.buffer(2, offsets[rows] as usize);
    let result = offsets.windows(2).flat_map(|ends| reversed(&bytes[ends[0] as usize..ends[1] as usize]).into_bytes()).collect();
    let offsets = offsets.iter().flat_map(|offset| offset.to_ne_bytes()).collect();
    export("u\0", arguments.length, vec![texts.validity().to_vec(), offsets, result], out, schema)
}

#[no_mangle]
pub extern "C-unwind" fn picky(row: i64) -> i64 {
    assert!(row != 7, "row {row} is bad");
    row
}

#[no_mangle]
pub unsafe extern "C-unwind" fn picky_batch(arguments: &Array, _: &Schema, out: *mut Array, schema: *mut Schema) -> *const c_char {
    let rows = arguments.child(0);
    let values = rows.buffer(1, rows.length as usize).iter().flat_map(|row| picky(*row).to_ne_bytes()).collect();
    export("l\0", rows.length, vec![rows.validity().to_vec(), values], out, schema)
}
