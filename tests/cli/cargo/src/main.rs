extern "C" {
    fn scale(number: i32) -> i32;
}

fn main() {
    println!("{}", unsafe { scale(6) });
}
