# Usage: ruby shop.rb SECONDS. Of the CPU time, price has 75 % and pack 25 %. Then it sleeps 300 ms.
def spin(seconds)
  finish = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + seconds
  sum = 0
  300.times { |i| sum += i * i % 7 } while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < finish
end

def price = spin(0.003)

def pack = spin(0.001)

def wait_for_bank = sleep(0.3)

def handle(rounds)
  rounds.times do
    price
    [1].each { pack }
  end
end

rounds = (ARGV[0].to_f * 250 / 4).to_i
handle(rounds)
Thread.new { handle(rounds) }.join
Fiber.new { handle(rounds) }.resume
Process.wait(fork { handle(rounds) })
wait_for_bank
