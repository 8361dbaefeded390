// Calls from modules, methods, generic functions, closures and the standard library's inlined iterators.

#![no_std]
#![no_main]

extern "C" {
    fn probe(n: i32) -> i32;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

mod geometry {
    pub struct Square(pub i32);

    impl Square {
        #[inline(always)]
        pub fn area(&self) -> i32 {
            unsafe { crate::probe(self.0) }.wrapping_mul(self.0)
        }
    }
}

#[inline(never)]
fn sum<F: Fn(i32) -> i32>(n: i32, f: F) -> i32 {
    (0..n).fold(0, |total: i32, i| total.wrapping_add(f(i)))
}

#[no_mangle]
pub extern "C" fn main() -> i32 {
    let n = unsafe { probe(3) };
    (sum(n, |i| geometry::Square(i).area()) == 0) as i32
}
