// y = M x for a fixed matrix, packed once into panels of PANEL rows: each panel is column-major,
// and the last is padded with zeros. A work-group takes a panel, with SPLIT work-items on each row.
__kernel void pack(__global float* restrict packed, __global const float* restrict matrix,
                   long rows, long columns) {
  const int r = get_local_id(0);
  const long top = get_group_id(0) * PANEL;
  __global float* panel = packed + top * columns;
  for (long j = get_local_id(1); j < columns; j += SPLIT) {
    panel[j * PANEL + r] = top + r < rows ? matrix[(top + r) * columns + j] : 0;
  }
}

__kernel void multiply(__global float* restrict y, __global const float* restrict packed,
                       __global const float* restrict x, long rows, long columns) {
  __local float partials[SPLIT][PANEL];
  const int r = get_local_id(0);
  const int part = get_local_id(1);
  const long top = get_group_id(0) * PANEL;
  __global const float* panel = packed + top * columns;

  float sum = 0;
  for (long j = part; j < columns; j += SPLIT) sum += panel[j * PANEL + r] * x[j];
  partials[part][r] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (part == 0 && top + r < rows) {
    for (int other = 1; other < SPLIT; ++other) sum += partials[other][r];
    y[top + r] = sum;
  }
}
