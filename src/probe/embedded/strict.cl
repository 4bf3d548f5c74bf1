// Goes ahead of the source in a strict build. It is both OpenCL C and CUDA. burnish_within gives
// its element, and faults if that lies outside its array. A name that is a pointer's is let
// through.
#ifdef __CUDACC__
template <class Pointer, class Element>
__device__ Element& burnish_within(Pointer&, Element& element) {
  return element;
}
template <class Row, unsigned long Rows, class Element>
__device__ Element& burnish_within(Row (&array)[Rows], Element& element) {
  if ((unsigned long)&element - (unsigned long)array >= sizeof array) __trap();
  return element;
}
#else
#define burnish_within(array, element)                                               \
  (*({                                                                               \
    __auto_type burnish_at = &(element);                                             \
    if (!__builtin_types_compatible_p(__typeof__(array), __typeof__(&(array)[0])) && \
        (ulong)burnish_at - (ulong)(array) >= sizeof(array))                         \
      *(volatile __global int*)0 = 0;                                                \
    burnish_at;                                                                      \
  }))

// PoCL runs a group's work-items one after another, which hides a missing barrier if they read only
// what earlier ones wrote. These run them from the last to the first.
#ifdef BURNISH_REVERSED
size_t burnish_local_id(uint axis) { return get_local_size(axis) - 1 - get_local_id(axis); }
size_t burnish_global_id(uint axis) {
  return get_global_id(axis) - get_local_id(axis) + burnish_local_id(axis);
}
#define get_local_id burnish_local_id
#define get_global_id burnish_global_id
#endif
#endif
