// What a right answer is: the product of a row-major matrix and a vector, summed in double.
extern "C" void matvec(float* y, const float* matrix, const float* x, long rows, long columns) {
  for (long i = 0; i < rows; ++i) {
    double sum = 0;
    for (long j = 0; j < columns; ++j) sum += static_cast<double>(matrix[i * columns + j]) * x[j];
    y[i] = static_cast<float>(sum);
  }
}
