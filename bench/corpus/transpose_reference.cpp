// What a right answer is: the rows of the input are the columns of the output.
extern "C" void transpose(float* out, const float* in, long rows, long columns) {
  for (long y = 0; y < rows; ++y) {
    for (long x = 0; x < columns; ++x) out[x * rows + y] = in[y * columns + x];
  }
}
