// Each kernel runs as 1024 groups of 256, reads 2^20 floats between 0 and 1, and writes up to 2^22.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) buffer Result { float result[]; };

float at(uint index) { return source[index & 0xFFFFFu]; }
