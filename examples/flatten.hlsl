struct Light { float3 colour; float2 cone; };
RWStructuredBuffer<float> fifth;

[numthreads(1, 1, 1)]
void main() {
  const Light light = {1, float3(2, 3, 4), 5};
  fifth[0] = ((float[5])light)[4];
}
