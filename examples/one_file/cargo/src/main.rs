// Naming the convention lets one source serve Windows too.
extern "sysv64" {
    fn scale(number: i32) -> i32;
}

fn main() {
    println!("{}", unsafe { scale(6) });
}
