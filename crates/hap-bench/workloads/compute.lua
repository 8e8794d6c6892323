-- Prints the result of the task named by the first argument, and then its seconds.

---@param n integer
---@return integer
local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

---@param rounds integer
---@return integer
local function mix(rounds)
  local total = 0
  for i = 0, rounds - 1 do total = (total + i * 3 + 1) % 1000003 end
  return total
end

local start = os.clock()
print(arg[1] == "fib" and fib(32) or mix(10000000))
print(os.clock() - start)
