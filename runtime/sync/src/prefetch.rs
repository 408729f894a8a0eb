//! In a large room a guest's records have left the cache by its next snapshot. Asked for a little
//! ahead, they come while other work is done.

const LINE: usize = 64;
/// Past this the processor has seen the pattern, and fetches ahead by itself.
const MOST: usize = 4_096;

#[inline(always)]
pub fn prefetch<T: ?Sized>(it: &T) {
    let (start, size) = (std::ptr::from_ref(it).cast::<u8>(), size_of_val(it).min(MOST));
    let fetch = |offset| branches::prefetch_read_data::<_, 0>(start.wrapping_add(offset));
    (0..size.div_ceil(LINE)).for_each(|line| fetch(line * LINE));
    fetch(size.saturating_sub(1));
}
