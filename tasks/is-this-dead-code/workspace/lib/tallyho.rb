require "json"
require "yaml"

module Tallyho
  Payment = Struct.new(:reference, :cents)
  Invoice = Struct.new(:number, :cents, :paid)
end

Dir[File.join(__dir__, "tallyho/**/*.rb")].sort.each { |file| require file }
