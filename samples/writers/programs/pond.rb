# Labels ducks with the help of the standard library, and recurses through a built-in.
require 'erb'
require 'json'
require 'set'

class Pond
  CARD = ERB.new('<%= name %>: <%= weight %> g')

  def weigh(name)
    sum = 0
    name.each_byte do |byte|
      sum = (sum * 31 + byte) % 4999
    end
    sum
  end

  def label(name)
    weight = weigh(name * 20)
    card = CARD.result(binding)
    JSON.pretty_generate([card, Set.new(name.chars).to_a])
  end

  def ripple(depth)
    depth < 2 ? 1 : [depth - 1, depth - 2].map { |next_depth| ripple(next_depth) }.sum
  end

  def visit(ducks)
    ducks.times do |duck|
      label("duck #{duck}")
      ripple(8)
    end
  end
end

if ARGV[0] == 'stackprof'
  require 'stackprof'
  [true, false].each do |raw|
    profile = StackProf.run(mode: :wall, raw: raw) { Pond.new.visit(3000) }
    File.write(raw ? 'pond-raw.json' : 'pond-pairs.json', JSON.generate(profile))
  end
else
  require 'ruby-prof'
  result = RubyProf.profile { Pond.new.visit(100) }
  RubyProf::CallTreePrinter.new(result).print(path: '.')
  methods = result.threads[0].methods.map { |it| "#{it.full_name}\t#{(it.total_time * 1e6).round}\n" }
  File.write('pond-ruby-prof.tsv', "method\ttotal\n#{methods.sort.join}")
end
