-- Touches much of the interpreter in a few milliseconds, for searches that run it many times.
local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end
local squares = {}
for i = 1, 300 do squares[i] = i * i % 97 end
table.sort(squares, function(x, y) return x > y end)
table.insert(squares, 1, table.remove(squares))
print(fib(15), table.concat(squares, ",", 1, 5), select("#", table.unpack(squares)))

local text = ("k%x=%5.2f;%q"):format(255, math.sqrt(2), "a\n"):rep(3)
for key, value in text:gmatch("k(%x+)=%s*([%d.]+)") do print(tonumber(key, 16) + value) end
print(text:upper():gsub("%d", "<%0>"), text:find("=", 1, true), text:sub(-4):reverse():byte(1, 2))
print(string.unpack("<i4z", string.pack("<i4z", -7, "packed")), utf8.len(utf8.char(960, 8364)))

local vector = {__add = function(a, b) return a.x + b.x end, __lt = function(a, b) return a.x < b.x end,
  __index = function(_, key) return key .. "?" end, __tostring = function() return "vector" end}
local a, b = setmetatable({x = 1}, vector), setmetatable({x = 2.5}, vector)
print(a + b, a < b, a.missing, tostring(a), rawlen(squares), 7 // 2, 7 % -3, 2 ^ 0.5, 1 << 62 | 5)

print(pcall(error, "plain"), pcall(function() return {} + 1 end), select(2, load("return 1 +")) ~= nil)
local count = coroutine.wrap(function(n) while true do n = n + coroutine.yield(n) end end)
print(count(1), count(2), load("local x <const> = ... goto done ::done:: return x * 2")(21))
print(load(string.dump(function(...) return #{...} end))(1, 2, 3))

do local _ <close> = setmetatable({}, {__close = function() print("closed") end}) end
local weak = setmetatable({[{}] = 1, kept = 2}, {__mode = "k"})
collectgarbage()
for key in pairs(weak) do io.write(key, "\n") end
