-- Sorts, builds strings, matches patterns, raises errors and makes garbage. Prints its CPU time in ms.
local start = os.clock()
local seed, total = 1, 0
for _ = 1, tonumber(arg[1] or 10) do
  local words = {}
  for at = 1, 2000 do
    seed = (seed * 1103515245 + 12345) % 2147483648
    words[at] = string.format("%x-%d", seed, at)
  end
  table.sort(words, function(a, b) return a < b end)
  for word in table.concat(words, " "):gmatch("%x+") do total = total + #word end
  for at = 1, 200 do
    total = total + select(2, pcall(error, { code = at })).code
  end
end
assert(total > 0)
print((os.clock() - start) * 1000)
