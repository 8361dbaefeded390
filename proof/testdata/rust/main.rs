// Threads, thread-local data, and panics that unwind through destructors.
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{mpsc, Arc, Mutex};
use std::{panic, thread};

static DROPPED: AtomicUsize = AtomicUsize::new(0);
thread_local!(static CALLS: Cell<u64> = Cell::new(0));

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        DROPPED.fetch_add(1, Ordering::SeqCst);
    }
}

fn descend(depth: usize, items: &[u8]) -> u8 {
    let _guard = Guard;
    CALLS.with(|calls| calls.set(calls.get() + 1));
    if depth == 0 {
        items[black_box(3)]
    } else {
        descend(depth - 1, items).wrapping_add(1)
    }
}

fn main() {
    panic::set_hook(Box::new(|info| println!("panic at line {}", info.location().unwrap().line())));

    let words = Arc::new(Mutex::new(HashMap::new()));
    let (sender, receiver) = mpsc::channel();
    let workers: Vec<_> = (1..=4u128)
        .map(|id| {
            let (words, sender) = (words.clone(), sender.clone());
            thread::spawn(move || {
                for n in 0..500 {
                    *words.lock().unwrap().entry(format!("w{}", n * id % 13)).or_insert(0u32) += 1;
                    sender.send((n << 90) / (id + 2)).unwrap();
                }
                descend(id as usize, &[1, 2, 3, 4]);
                CALLS.with(Cell::get)
            })
        })
        .collect();
    drop(sender);
    println!("{}", receiver.iter().sum::<u128>());
    println!("{:?}", workers.into_iter().map(|w| w.join().unwrap()).collect::<Vec<_>>());
    println!("{:?}", words.lock().unwrap().iter().collect::<BTreeMap<_, _>>());

    let caught = panic::catch_unwind(|| descend(5, &[1])).unwrap_err();
    println!("{:?}", caught.downcast_ref::<String>());
    let poisoner = words.clone();
    let joined = thread::spawn(move || {
        let _held = poisoner.lock();
        panic::panic_any(7i32)
    })
    .join();
    println!("{:?} {}", joined.unwrap_err().downcast_ref::<i32>(), words.is_poisoned());

    let mut reals: Vec<f64> = (0..50).map(|n| (black_box(n) as f64 * 1.7).sin() * 1e3).collect();
    reals.sort_by(f64::total_cmp);
    println!("{:.6} {:e} {} {}", reals[0], reals[49], reals[40] as u8, "2.5e-3".parse::<f32>().unwrap());
    println!("{}", DROPPED.load(Ordering::SeqCst));
}
