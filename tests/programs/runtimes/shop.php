<?php
// Usage: php shop.php SECONDS. Of the work, price has 75 % and pack 25 %. Then it sleeps 300 ms.
function spin(int $turns): int
{
    for ($sum = 0, $i = 0; $i < $turns; $i++) {
        $sum += $i * $i % 7;
    }
    return $sum;
}

class Shop
{
    public function price(): int
    {
        return spin(90000);
    }

    public function parcels(): Generator
    {
        yield from $this->boxes();
    }

    private function boxes(): Generator
    {
        yield spin(30000);
    }
}

function handle(Shop $shop): void
{
    array_map(fn () => $shop->price(), [1]);
    foreach ($shop->parcels() as $ignored);
}

function wait_for_bank(): void
{
    usleep(300000);
}

for ($end = microtime(true) + $argv[1]; microtime(true) < $end;) {
    handle(new Shop());
}
wait_for_bank();
