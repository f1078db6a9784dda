fn main() {
    let worker = std::thread::spawn(|| std::panic::catch_unwind(|| panic!("caught")).is_err());
    println!("{} {}", worker.join().unwrap(), std::env::args().count());
}
