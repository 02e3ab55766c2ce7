module Tallyho
  module Amount
    def self.cents(text, decimal)
      whole, fraction = text.strip.split(decimal)
      Integer(whole.delete("^0-9"), 10) * 100 + fraction.to_s.ljust(2, "0").to_i
    end
  end
end
