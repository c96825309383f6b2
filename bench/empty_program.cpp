// The floor for any process, which shale's start-up is measured against.
int main() { return 0; }
