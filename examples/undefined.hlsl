RWStructuredBuffer<uint> lanes;

[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  uint count;
  switch (lane) {
    case 0:
    case 1: count = WaveActiveCountBits(true); break;
    case 2: count = 7;
  }
  lanes[lane] = count;
}
