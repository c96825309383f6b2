// The cheapest possible process, against which shale's start-up is measured.
int main() { return 0; }
