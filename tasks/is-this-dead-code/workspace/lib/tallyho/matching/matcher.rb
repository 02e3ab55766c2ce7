module Tallyho
  class Matcher
    attr_reader :unmatched

    def initialize(invoices)
      @invoices = invoices
      @unmatched = []
    end

    def apply(payment)
      number = payment.reference[/INV\W?(\d+)/i, 1].to_i
      invoice = @invoices.find { |open| !open.paid && open.number == number && open.cents == payment.cents }
      invoice ? invoice.paid = true : @unmatched << payment
    end
  end
end
